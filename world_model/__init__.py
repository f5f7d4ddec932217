"""World models: what would an action change?"""

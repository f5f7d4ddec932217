"""Rankers: which candidate action is best?"""

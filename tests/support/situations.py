"""A small page and the things around it, for tests of the agent's parts."""

from agent.page import Node, Page
from agent.situation import Situation


def shop(*extra):
    children = [
        Node("textbox", "Search", id="1", states=("editable",)),
        Node("button", "Go", id="2"),
        Node("link", "Cart", id="3", url="http://shop.test/cart"),
        Node("link", "Cart", id="4", url="http://shop.test/cart"),
        Node("combobox", "Colour", id="5", children=[Node("option", "Red"), Node("option", "It's (blue)")]),
        Node("button", "Pay", id="6", states=("disabled",)),
        *extra,
    ]
    return Page("http://shop.test/", "Shop", Node("document", children=children))


def situation(goal="Find the price of the blue mug.", page=None, **rest):
    return Situation(goal, page or shop(), **rest)

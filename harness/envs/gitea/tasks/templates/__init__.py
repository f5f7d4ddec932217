"""Each template is a function that gives all of its possible instances. Its name is the template's id."""

from harness.envs.gitea.tasks.templates import impossible, issues, lookups, navigation, projects

MODULES = (lookups, navigation, issues, projects, impossible)
SEEN = tuple(template for module in MODULES for template in module.SEEN)
UNSEEN = tuple(template for module in MODULES for template in module.UNSEEN)
"""Only the test split has these."""

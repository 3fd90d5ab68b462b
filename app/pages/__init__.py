"""One page for each tab. The module that is named after a tab defines its PAGE."""

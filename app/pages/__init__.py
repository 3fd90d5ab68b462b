"""One page for each tab. The module or package that is named after a tab defines its PAGE."""

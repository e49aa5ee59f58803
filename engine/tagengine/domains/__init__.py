"""One folder for each kind of document. `tagengine.core.domains` finds what they offer."""

"""Fun3DU: from a task to the element to act on."""

"""The parameters that several commands share, and what is built from them."""

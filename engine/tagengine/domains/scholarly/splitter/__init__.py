"""Rules that find a manuscript's affiliations and references."""

"""References, affiliations and manuscripts."""

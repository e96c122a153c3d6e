"""The result of a verification, and the forms in which it is shown and saved."""

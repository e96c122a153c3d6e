"""One verification. `flows/` prepares a subject, `methods/` proves it, and `explain/` words the result."""

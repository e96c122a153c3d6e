"""`verify` and `verify_circuit`, from the files that a user gives to the report."""

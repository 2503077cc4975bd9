"""What runs beside the student's code. The judge trusts nothing that it says."""

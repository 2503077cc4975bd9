"""What runs beside the student's code. Untrusted from here down; imports only `wire`."""

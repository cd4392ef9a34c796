"""What runs inside the workload. It is shipped as one script, and needs only Python 3.9 and the program itself."""

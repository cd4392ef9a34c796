"""Code that is shipped inside tasks. Each file stands alone, and needs only Python 3.8."""

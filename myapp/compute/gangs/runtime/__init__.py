"""Runs in each member before its command, and sets its framework up.

It is shipped into any image, so it needs only the standard library of Python 3.8, and imports its siblings relatively.
Each framework's module has `launch(place, command)`.
"""

"""One file a library, and two for the array methods that many share.

Each registers what its functions do, and is found by being in this folder.
"""

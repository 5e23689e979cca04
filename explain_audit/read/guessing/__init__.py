"""Ranks the columns that could play each role, for `peek` alone. No audit uses anything here.

`roles.py` takes the roles in turn. For each, a function lists every column whose values would fit,
the likeliest first and each with its reason. Headers only order those lists.
"""

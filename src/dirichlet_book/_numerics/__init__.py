"""The book's formulas, in numerically stable form (chapter 14).

These functions take validated, unlabeled arrays and return arrays.
"""

"""Joins the parts: inputs to designs, designs to reports, reports to results."""

"""Reports and results as HTML. `page` needs Jinja and `figures` matplotlib; `notebook` needs neither."""

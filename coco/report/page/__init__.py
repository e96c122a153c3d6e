"""The report as one HTML page that needs no network.

document.py puts the page together, with the script and the styles in ../browser/. content.py makes the data
that the script reads, with secret_names.py for a circuit's secrets and packing.py for all that is long.
"""

from coco.report.page.document import styled_page, to_html, write_html

__all__ = ["styled_page", "to_html", "write_html"]

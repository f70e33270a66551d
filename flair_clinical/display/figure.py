"""A matplotlib figure that shows itself without pyplot, whose state and backend belong to the user."""

from base64 import b64encode
from io import BytesIO

from matplotlib.figure import Figure


class Plot(Figure):
    def _repr_html_(self) -> str:
        image = BytesIO()
        self.savefig(image, format="png")
        return f'<img alt="plot" src="data:image/png;base64,{b64encode(image.getvalue()).decode()}">'

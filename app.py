"""The Shiny app: `shiny run app.py`. NEXTWORD_NEURAL=off keeps it to the tables."""

from predictor.web.app import create_app

app = create_app()

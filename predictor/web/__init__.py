"""The Shiny app. `app.create_app` puts it together; nothing outside this package knows Shiny."""

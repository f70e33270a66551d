"""The model that gives each disease, medication and procedure its status."""

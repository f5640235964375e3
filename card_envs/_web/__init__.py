"""`card-envs web`: a local server in front of _play/, and the page that it serves from static/."""

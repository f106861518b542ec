"""The job on GitHub. action.yml passes its inputs here, through the environment."""

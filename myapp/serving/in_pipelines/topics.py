from cubeyard.workflow.duties import DEPLOY, REGISTER

TOPICS = {REGISTER: "serving.register-steps", DEPLOY: "serving.deploy-steps"}
"""Two background tasks, so that a long copy holds up no deployment."""

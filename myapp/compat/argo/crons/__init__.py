"""A CronWorkflow is a schedule whose pipeline holds that CronWorkflow."""

"""The routes below /kfp/apis/v1beta1, for the client of kfp 1.8."""

from myapp.compat.kfp.v1 import experiments, jobs, pipelines, runs

ROUTERS = [part.router for part in (experiments, pipelines, runs, jobs)]

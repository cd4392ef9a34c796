"""The routes below /kfp/apis/v2beta1, for the client of kfp 2."""

from myapp.compat.kfp.v2 import experiments, jobs, pipelines, runs

ROUTERS = [part.router for part in (experiments, pipelines, runs, jobs)]

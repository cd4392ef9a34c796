"""The leader's part: rollouts, rollbacks and the number of replicas."""

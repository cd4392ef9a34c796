"""Takes gangs on a cluster from their stand-in to their end. Every installation imports `models`, so this is empty."""

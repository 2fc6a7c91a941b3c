"""Every compiled loop. All but ``clock`` import numba, so import them where they are called."""

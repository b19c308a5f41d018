"""A year of rot: one simulated agent, whose memory is searched and kept in four ways."""

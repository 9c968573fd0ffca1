"""The lab: public lessons on made-up data, whose whole state is in the address."""

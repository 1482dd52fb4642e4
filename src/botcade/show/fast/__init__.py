"""Running someone's pygame program without its waiting, and with little of its drawing."""

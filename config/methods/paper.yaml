# LifelongCrossNav as published. Its values are the declared defaults, so nothing differs.

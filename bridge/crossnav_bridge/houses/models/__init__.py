"""Parametric furniture. Each function draws one design, in metres, with its front towards +z."""

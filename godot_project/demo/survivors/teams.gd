## Masks for the teams that the kinds in res://art are on.

const ENEMIES: int = 1 << 1 | 1 << 2
const PICKUPS: int = 1 << 3
const FIREBALLS: int = 1 << 4

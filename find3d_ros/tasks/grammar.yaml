# The closed word classes of the built-in parser. A mapping gives each meaning with its wordings.

definite: [the, this, that, these, those, my, your, our, his, her, their, its]
indefinite: [a, an, any, some, either, one of, any of, any one of, either of, either one of]
universal: [all, all of, both, both of, each, each of, every]
counts: [two, three, four, five, six, seven, eight, nine, ten, several]
ordinals: [first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth, eleventh, twelfth]
pronouns: [it, them]

sides:
  top: [top, upper, topmost, top most, uppermost, highest, higher]
  bottom: [bottom, lower, bottommost, bottom most, lowermost, lowest]
  left: [left, left hand, lefthand, leftmost, left most, far left]
  right: [right, right hand, righthand, rightmost, right most, far right]
  front: [front, frontmost]
  back: [back, rear, rearmost]
  middle: [middle, center, centre, central]
# The side that a row or a column is counted from.
lines: {top: [row], left: [column]}
# "The left part of the window" is the left window.
portions: [part, side, half, section, one, pane, sash, wing]

colours:
  black: [black]
  white: [white]
  grey: [grey, gray, charcoal]
  red: [red, crimson, scarlet, maroon, burgundy]
  orange: [orange]
  yellow: [yellow]
  green: [green]
  blue: [blue, navy, navy blue]
  purple: [purple, violet, lilac]
  pink: [pink]
  brown: [brown]
  beige: [beige, tan, cream, ivory]
sizes:
  large: [large, larger, largest, big, bigger, biggest, huge]
  small: [small, smaller, smallest, little, tiny, mini]
  tall: [tall, taller, tallest]
  short: [short, shorter, shortest, low]
  wide: [wide, wider, widest, broad]
  narrow: [narrow, narrower, narrowest, slim, thin]
qualities: [wooden, wood, oak, pine, walnut, glass, metal, metallic, steel, stainless steel, chrome, brass,
  copper, silver, gold, golden, plastic, ceramic, marble, leather, fabric, wicker, cardboard, round, square,
  rectangular, oval, long, flat, striped, mirrored, frosted, transparent, clear, shiny, glossy, matte, dark,
  pale, bright, turquoise, teal, open, closed, empty, full, old, new, modern, antique, double, single, sliding,
  folding, built in, hot, cold, hot water, cold water]
shades: [light, deep]
colour_suffixes: [colored, coloured, painted]
# These narrow a noun in a way that a scan cannot settle.
unusable: [other, another, same, last, next, previous, nearest, closest, nearer, closer, farthest, furthest,
  farther, further, far, main, correct, wrong, usual, favorite, favourite, broken, locked, unlocked, spare, outer,
  inner, north, south, east, west, corner, non, penultimate, second to last, second last, next to last]

# "Left of" and its kin are built from `sides`.
relations:
  on: [on, onto, upon, atop, on top of, on the top of]
  under: [under, below, beneath, underneath]
  above: [above, over]
  next_to: [next to, near, near to, nearby, beside, by, close to, adjacent to, alongside, against, at,
    closest to, nearest, nearest to, by the side of, at the side of, to the side of]
  between: [between, in between]
  behind: [behind, in back of]
  in_front_of: [in front of, in the front of, infront of]
# How "with the TV ..." ends, and what that makes the thing that has the TV.
converses:
  topped_by: [on top, on the top, on it, atop it, on top of it, on its top]
  under: [above, above it, over it]
  above: [below, underneath, beneath, under it, below it, beneath it, underneath it]
  next_to: [nearby, next to it, beside it, near it, by it]
  behind: [in front, in front of it]
  in_front_of: [behind, behind it]
  left_of: [to its right, on its right, to the right of it]
  right_of: [to its left, on its left, to the left of it]
having: [with, having, has, have]
within: [in, inside, inside of, within]
serving: [for, controls, controlling, operates]
leading: [to, into, leads to, leading to, leads into, leading into]
# Words that join a phrase to its noun and say nothing more.
links: [that, which, is, are, located, situated, positioned, placed, mounted, installed, standing, sitting, lying,
  hanging, resting, sits, stands, found, directly, just, immediately, slightly]

instruments: [using, with, via, by, through, by using, by means of, with the help of]
means: [your hand, your left hand, your right hand, one hand, both hands, your finger, a finger,
  your arm, your left arm, your right arm, your gripper, the gripper, hand, care, water]
particles: [on, off, up, down, in, out, open, shut, closed, away, back, clockwise, counterclockwise,
  counter clockwise, anticlockwise]
errands: [go to, go into, walk to, drive to, head to, come to]
openings: [please, kindly, hey, hi, hello, ok, okay, robot, now, just, can you, could you, would you, will you,
  would you mind, do you mind, i want you to, i need you to, i would like you to, i want to, i need to,
  i would like to, can i, how do i, how can i, help me, help me to, try to, try and, go and, go ahead and, let us,
  you should, time to, it is time to]
asides: [please, thanks, thank you, for me, for us, now, right now, again, robot, if you can, will you, would you,
  here, in here, slowly, gently, carefully, quickly, quietly, firmly, fully, completely, slightly, halfway,
  half way, a bit, a little, a little bit, all the way, once, twice]
negations: [not, do not, never, no]
# Words that end a noun, besides the first word of a relation.
stops: [",", "'s", and, or, but, then, of, to, from, for, into, off, out, up, down, not, no, never, without, except,
  if, unless, when, while, after, before, until, so, because, where, whose, opposite, across, facing, toward,
  towards, away, past, beyond, around, along, among, outside, instead, rather, other than, there, made, later, soon,
  tomorrow, tonight,
  do, i, you, me, we, as, than, far from, farthest from, furthest from]

//! One expedition's map: where the party is, which zones it has visited, and the landscapes rolled so far. Also finds
//! the shortest routes to unvisited zones, by breadth-first search.

use super::globe::{GLOBE, ZONES, ZONES_PER_CONTINENT, Zone};
use super::terms::{LANDS, Landscape};
use crate::dice::Dice;
use crate::games::branchless::either;
use crate::games::dymaxion::parameters::{Drift, Lands, Ocean};
use crate::games::sets::small_set;

small_set! {
    /// Some of a zone's three exits.
    pub struct Exits(u8);
}

#[derive(Clone)]
pub struct World {
    globe: &'static [Zone],
    /// By zone: its landscape, or `None` until that is rolled.
    pub landscapes: [Option<Landscape>; ZONES],
    marks: [Mark; ZONES],
    /// The zone that the party is in.
    pub here: usize,
    pub landscape: Landscape,
    /// Steps north less steps south since the landscape last changed.
    pub drift: i32,
    /// How many zones of the current landscape the party has been through in a row.
    pub streak: i32,
    /// Zones visited, by landscape.
    pub visited: [i32; LANDS],
    /// The number of unvisited zones that border a visited one and could be land. At 0 the party is stranded.
    pub frontier: i32,
}

/// Whether a zone is visited, borders a visited zone, or neither.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Far,
    Bordering,
    Visited,
}

impl World {
    pub fn new(start: usize, landscape: Landscape) -> Self {
        let mut world = Self {
            globe: &GLOBE,
            landscapes: [None; ZONES],
            marks: [Mark::Far; ZONES],
            here: start,
            landscape,
            drift: 0,
            streak: 1,
            visited: [0; LANDS],
            frontier: 0,
        };
        world.landscapes[start] = Some(landscape);
        world.visit();
        world
    }

    #[inline]
    pub fn zone(&self) -> &'static Zone {
        &self.globe[self.here]
    }

    pub fn zones_visited(&self) -> i32 {
        self.visited.iter().sum()
    }

    #[inline]
    pub fn is_ocean(&self, zone: usize) -> bool {
        self.landscapes[zone] == Some(Landscape::Ocean)
    }

    /// Whether a zone is open: unvisited, and not known to be ocean.
    #[inline]
    pub fn is_open(&self, zone: usize) -> bool {
        (self.marks[zone] != Mark::Visited) & !self.is_ocean(zone)
    }

    /// How many open zones border this one.
    #[inline]
    pub fn open_neighbours(&self, zone: usize) -> usize {
        self.globe[zone].neighbours.map(|neighbour| usize::from(self.is_open(neighbour))).iter().sum()
    }

    /// The current zone's exits that lead to a zone which satisfies `leads_to`.
    #[inline]
    pub fn exits(&self, leads_to: impl Fn(usize) -> bool) -> Exits {
        let neighbours = self.zone().neighbours;
        (0..3).map(|exit| Exits::only_if(leads_to(neighbours[exit]), exit)).fold(Exits::NONE, Exits::or)
    }

    /// The exits that begin a shortest path, through visited zones, to an open zone. Paths of one or two steps are
    /// found without a search.
    #[inline]
    pub fn exits_to_frontier(&self) -> Exits {
        let open = self.exits(|zone| self.is_open(zone));
        if !open.is_empty() {
            return open;
        }
        let one_step_back = self.exits(|zone| (self.marks[zone] == Mark::Visited) & (self.open_neighbours(zone) > 0));
        if one_step_back.is_empty() { self.search_for_frontier() } else { one_step_back }
    }

    /// The general case of [`Self::exits_to_frontier`], by breadth-first search. For each zone reached, it records the
    /// distance and the exits that begin a shortest path there.
    #[inline(never)]
    fn search_for_frontier(&self) -> Exits {
        let (mut distances, mut first_steps) = ([0u16; ZONES], [Exits::NONE; ZONES]);
        let (mut queue, mut next, mut end) = ([self.here as u16; ZONES], 0, 1);
        let (mut found, mut nearest) = (Exits::NONE, u16::MAX);
        while next < end && distances[usize::from(queue[next])] <= nearest {
            let zone = usize::from(queue[next]);
            for (exit, &neighbour) in self.globe[zone].neighbours.iter().enumerate() {
                if self.is_open(neighbour) {
                    (found, nearest) = (found.or(first_steps[zone]), distances[zone]);
                } else if self.marks[neighbour] == Mark::Visited && neighbour != self.here {
                    if first_steps[neighbour].is_empty() {
                        (queue[end], distances[neighbour]) = (neighbour as u16, distances[zone] + 1);
                        end += 1;
                    }
                    if distances[neighbour] == distances[zone] + 1 {
                        let ways = if zone == self.here { Exits::only(exit) } else { first_steps[zone] };
                        first_steps[neighbour] = first_steps[neighbour].or(ways);
                    }
                }
            }
            next += 1;
        }
        found
    }

    /// The drift that is added to the landscape die for the zone beyond `exit`, counting the step through that exit.
    pub fn drift_across(&self, lands: &Lands, exit: usize) -> i32 {
        let drift = self.drift + self.zone().northward[exit];
        match lands.drift {
            Drift::None => 0,
            Drift::Steps => drift,
            Drift::Streak => drift + drift.signum() * self.streak,
        }
    }

    /// The face to look up in a landscape table, given the die plus its modifiers. The tables are printed for the
    /// southern hemisphere, and read backwards in the northern.
    pub fn face_read(&self, modified: i32) -> i32 {
        let face = modified.clamp(1, 20);
        if self.zone().latitude > 0.0 { 21 - face } else { face }
    }

    /// Rolls and records the landscape beyond an exit, with `steering` added to the die. An ocean may flood all the
    /// unrolled zones of its continent.
    #[inline]
    pub fn reveal(&mut self, lands: &Lands, exit: usize, steering: i32, dice: &mut impl Dice) -> Landscape {
        let (zone, table) = (self.zone().neighbours[exit], &lands.tables[self.landscape as usize]);
        let landing = table.roll(dice);
        let landscape =
            *table.row(landing.moved_to(self.face_read(landing.face + self.drift_across(lands, exit) + steering))).1;
        let continent = zone - zone % ZONES_PER_CONTINENT;
        let floods = landscape == Landscape::Ocean && lands.ocean == Ocean::Continent;
        if floods {
            (continent..continent + ZONES_PER_CONTINENT).for_each(|zone| self.set_landscape(zone, landscape))
        } else {
            self.set_landscape(zone, landscape)
        }
        landscape
    }

    /// Gives a zone its landscape, unless it has one already, and updates the frontier count.
    #[inline]
    fn set_landscape(&mut self, zone: usize, landscape: Landscape) {
        let known = self.landscapes[zone];
        self.landscapes[zone] = known.or(Some(landscape));
        self.frontier -=
            i32::from(known.is_none() & (landscape == Landscape::Ocean) & (self.marks[zone] == Mark::Bordering));
    }

    /// Moves into the land beyond an exit, and returns whether it is the first visit.
    #[inline]
    pub fn enter(&mut self, exit: usize, landscape: Landscape) -> bool {
        (self.drift, self.streak) = if landscape == self.landscape {
            (self.drift + self.zone().northward[exit], self.streak + 1)
        } else {
            (0, 1)
        };
        (self.here, self.landscape) = (self.zone().neighbours[exit], landscape);
        let is_new = self.marks[self.here] != Mark::Visited;
        if is_new {
            self.frontier -= 1;
            self.visit();
        }
        is_new
    }

    /// Marks the current zone as visited, and adds its neighbours to the frontier.
    #[inline]
    fn visit(&mut self) {
        self.marks[self.here] = Mark::Visited;
        self.visited[self.landscape as usize] += 1;
        for neighbour in self.zone().neighbours {
            let is_far = self.marks[neighbour] == Mark::Far;
            self.frontier += i32::from(is_far & !self.is_ocean(neighbour));
            self.marks[neighbour] = either(is_far, Mark::Bordering, self.marks[neighbour]);
        }
    }
}

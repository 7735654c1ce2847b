//! The clauses that counters need. In the tree a counter is local to its loop, and in no list.

use crate::{Case, Clause, ClauseKind, Construct, Keyword, Language, Leaf, Role, Stmt, VarId};

impl Case {
    /// What a program must add to the construct's own clauses.
    pub(crate) fn counter_clauses(&self, construct: &Construct, language: Language) -> Vec<Clause> {
        // C declares a counter in its loop. So a task copies it unasked, or ends before the next trip.
        match language {
            // OpenACC makes each private unasked.
            _ if construct.acc_leaf().is_some() => Vec::new(),
            Language::C | Language::Cxx if !construct.has(ClauseKind::Default) => Vec::new(),
            Language::C | Language::Cxx => self.listing_counters(construct, Vec::new()),
            Language::Fortran => self.listing_counters(construct, self.unscoped_counters(construct)),
        }
    }

    /// The clauses for these private counters, and for the others that it reads of the loops around it.
    pub(crate) fn listing_counters(&self, construct: &Construct, private: Vec<VarId>) -> Vec<Clause> {
        let is_task = construct.makes_tasks();
        let mut outer = Vec::new();
        if is_task || construct.has(ClauseKind::Default) {
            outer = self.outer_counters(construct);
        }
        // A task may outlive the iteration that made it.
        let kind = if is_task { ClauseKind::Firstprivate } else { ClauseKind::Shared };
        outer.retain(|counter| !private.contains(counter));
        let clauses = [Clause::new(kind).on(outer), Clause::new(ClauseKind::Private).on(private)];
        clauses.into_iter().filter(|clause| !clause.items.is_empty()).collect()
    }

    /// The counters that it reads of the loops around it.
    pub(crate) fn outer_counters(&self, construct: &Construct) -> Vec<VarId> {
        let inner = self.inner_counters(construct);
        self.counters_among(construct.named().into_iter().filter(|variable| !inner.contains(variable)))
    }

    /// The counters of the loops inside it.
    pub(crate) fn inner_counters(&self, construct: &Construct) -> Vec<VarId> {
        let mut counters = Vec::new();
        for stmt in &construct.body {
            stmt.walk(&mut |stmt| counters.extend(stmt.as_loop().map(|nest| nest.variable)));
        }
        self.counters_among(counters)
    }

    /// The counters that Fortran must list as private on `construct`.
    ///
    /// Fortran declares a counter for the whole procedure. Only `parallel` and the constructs that make
    /// tasks keep a sequential loop's variable private in every version, and `simd` writes its own back to
    /// the enclosing context.
    pub(crate) fn unscoped_counters(&self, construct: &Construct) -> Vec<VarId> {
        let (innermost, body) = (construct.innermost(), construct.inner_body());
        let mut counters = Vec::new();
        match innermost {
            Leaf::Target
                if matches!(construct.behaviour(Keyword::Scalar), Some(Keyword::None | Keyword::Present)) =>
            {
                return self.inner_counters(construct);
            }
            Leaf::Teams | Leaf::Distribute | Leaf::Simd | Leaf::Loop => {
                add_unscoped(body, true, &mut counters)
            }
            Leaf::Parallel
            | Leaf::For
            | Leaf::Sections
            | Leaf::Single
            | Leaf::Task
            | Leaf::Taskloop
            | Leaf::Scope => {
                add_unscoped(body, false, &mut counters);
            }
            Leaf::Masked | Leaf::Master if construct.leaves.len() > 1 => {
                add_unscoped(body, false, &mut counters)
            }
            _ => {}
        }
        self.counters_among(counters)
    }

    fn counters_among(&self, variables: impl IntoIterator<Item = VarId>) -> Vec<VarId> {
        let mut counters: Vec<_> = variables.into_iter().filter(|&v| self[v].role == Role::Counter).collect();
        counters.sort();
        counters.dedup();
        counters
    }
}

impl Construct {
    /// Whether Fortran copies its loop's variable back to the region that it binds to (§17.2).
    pub(crate) fn writes_counters_back(&self) -> bool {
        self.is_collective() && matches!(self.innermost(), Leaf::Simd | Leaf::Loop)
    }

    /// Whether its block has the data environment of the code around it.
    pub(crate) fn is_transparent(&self) -> bool {
        use Leaf::*;
        matches!(self.leaves[..], [Masked | Master | Critical | Ordered | Taskgroup | Section | Assume])
            || self.outermost().transforms_loops()
    }
}

fn add_unscoped(block: &[Stmt], sequential: bool, counters: &mut Vec<VarId>) {
    for stmt in block {
        if let Some(inner) = stmt.as_construct().filter(|inner| !inner.is_transparent()) {
            // The variable of a `for simd` or `distribute simd` must stay shared, and has one writer.
            if matches!(inner.innermost(), Leaf::Simd | Leaf::Loop) && !inner.is_collective() {
                counters.extend(inner.loops().map(|nest| nest.variable));
            }
            // Each team or thread that opens its binding region needs a variable of its own.
            if inner.leaves == [Leaf::Parallel] {
                add_written_back(&inner.body, counters);
            }
            continue;
        }
        counters.extend(stmt.as_loop().filter(|_| sequential).map(|nest| nest.variable));
        for inner in stmt.blocks() {
            add_unscoped(inner, sequential, counters);
        }
    }
}

fn add_written_back(block: &[Stmt], counters: &mut Vec<VarId>) {
    for stmt in block {
        match stmt {
            Stmt::Omp(inner) if inner.writes_counters_back() => {
                counters.extend(inner.loops().map(|nest| nest.variable));
            }
            Stmt::Omp(_) => {}
            _ => stmt.blocks().into_iter().for_each(|inner| add_written_back(inner, counters)),
        }
    }
}

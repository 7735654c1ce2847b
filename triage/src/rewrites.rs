//! Rewrites that keep the meaning of any program. Each gives a control, and a work-around if the control passes.

use offuzz_grammar::{
    Case, Clause, ClauseKind as Kind, Construct, Expr, Item, Keyword, Leaf, MapType, Model, Stmt, Triplet,
};

use crate::openacc;
use crate::vocabulary::add_tofrom;

const MOST_PIECES: usize = 64;

pub(crate) struct Rewrite {
    /// Of its control.
    pub label: &'static str,
    pub advice: &'static str,
    /// What takes a construct's place.
    pub replacement: fn(&Case, Construct) -> Option<Vec<Construct>>,
}

const REWRITES: &[Rewrite] = &[
    Rewrite {
        label: "with explicit maps of the results",
        advice: "add map(tofrom: ...) for each variable of reduction and lastprivate",
        replacement: with_mapped_results,
    },
    Rewrite {
        label: "with explicit firstprivate",
        advice: "list the scalars that the region takes in unasked in firstprivate",
        replacement: with_firstprivate,
    },
    Rewrite {
        label: "with one map for each variable",
        advice: "map the variable once, with tofrom if it goes both ways",
        replacement: with_single_maps,
    },
    Rewrite {
        label: "with one update for each contiguous piece",
        advice: "update each contiguous piece with a directive of its own, in a loop",
        replacement: in_contiguous_pieces,
    },
    Rewrite { label: "without simd", advice: "leave simd out of the directive", replacement: without_simd },
    Rewrite {
        label: "with seq_cst",
        advice: "write seq_cst in place of the weaker memory order",
        replacement: sequentially_consistent,
    },
];

impl Rewrite {
    pub(crate) fn all_of(model: Model) -> &'static [Rewrite] {
        match model {
            Model::OpenMp => REWRITES,
            Model::OpenAcc => openacc::controls::REWRITES,
        }
    }

    /// `None` if it changes nothing.
    pub(crate) fn applied_to(&self, case: &Case) -> Option<Case> {
        let mut changed = case.clone();
        // From the last, so that the numbers of the others stay.
        for (number, _) in Vec::from_iter(case.constructs()).into_iter().rev() {
            changed.splice(number, |stmt| {
                match stmt.as_construct().and_then(|it| (self.replacement)(case, it.clone())) {
                    Some(constructs) => constructs.into_iter().map(Stmt::Omp).collect(),
                    None => vec![stmt],
                }
            });
        }
        (changed != *case).then_some(changed)
    }
}

pub(crate) fn with_mapped_results(_: &Case, mut construct: Construct) -> Option<Vec<Construct>> {
    for variable in construct.unmapped_results() {
        add_tofrom(&mut construct, variable);
    }
    Some(vec![construct])
}

fn with_firstprivate(case: &Case, mut construct: Construct) -> Option<Vec<Construct>> {
    (construct.outermost() == Leaf::Target && !construct.has(Kind::Defaultmap)).then_some(())?;
    let mut scalars = construct.implicit(case);
    scalars.retain(|&it| case[it].ty.is_scalar() && !construct.clauses.iter().any(|clause| clause.lists(it)));
    construct.clauses.extend((!scalars.is_empty()).then(|| Clause::new(Kind::Firstprivate).on(scalars)));
    Some(vec![construct])
}

fn with_single_maps(_: &Case, mut construct: Construct) -> Option<Vec<Construct>> {
    let maps = construct.clauses.iter().filter(|clause| clause.kind == Kind::Map);
    let items = Vec::from_iter(maps.flat_map(|clause| clause.items.clone()));
    let twice = (1..items.len()).find(|&at| items[..at].contains(&items[at])).map(|at| items[at].clone())?;
    for clause in construct.clauses.iter_mut().filter(|clause| clause.kind == Kind::Map) {
        clause.items.retain(|item| *item != twice);
    }
    construct.clauses.retain(|clause| clause.kind != Kind::Map || !clause.items.is_empty());
    construct.clauses.push(Clause { items: vec![twice], ..Clause::new(Kind::Map).with(MapType::Tofrom) });
    Some(vec![construct])
}

fn in_contiguous_pieces(_: &Case, construct: Construct) -> Option<Vec<Construct>> {
    (construct.leaves == [Leaf::Update]).then_some(())?;
    let (motions, others): (Vec<_>, Vec<_>) =
        construct.clauses.iter().cloned().partition(|it| matches!(it.kind, Kind::To | Kind::From));
    let mut updates = Vec::new();
    for motion in motions {
        for piece in motion.items.iter().map(pieces).collect::<Option<Vec<_>>>()?.concat() {
            let clauses = [Clause { items: vec![piece], ..motion.clone().without(Keyword::Iterator) }]
                .into_iter()
                .chain(others.clone());
            updates.push(Construct::new(&[Leaf::Update], clauses.collect(), Vec::new()));
        }
    }
    let is_cut =
        updates.iter().flat_map(Construct::items).any(|piece| construct.items().all(|item| item != piece));
    Some(updates).filter(|updates| is_cut && updates.len() <= MOST_PIECES)
}

/// Each has one subscript in every dimension, or a range without gaps in the last.
fn pieces(item: &Item) -> Option<Vec<Item>> {
    let mut pieces = vec![item.clone()];
    for (dimension, triplet) in item.section.iter().enumerate() {
        if dimension + 1 == item.section.len() && triplet.stride == 1 {
            break;
        }
        let count =
            triplet.count.as_constant().filter(|&count| count as usize * pieces.len() <= MOST_PIECES)?;
        let narrowed = |mut piece: Item, step: i64| {
            let (first, count) =
                (triplet.first + step * triplet.stride, Expr::constant(triplet.count.scalar, 1));
            piece.section[dimension] = Triplet { first, count, stride: 1, ..triplet.clone() };
            piece
        };
        pieces = pieces
            .iter()
            .flat_map(|piece| (0..count).map(move |step| narrowed(piece.clone(), step)))
            .collect();
    }
    Some(pieces)
}

fn without_simd(case: &Case, mut construct: Construct) -> Option<Vec<Construct>> {
    construct.leaves.pop().filter(|&last| last == Leaf::Simd && !construct.leaves.is_empty())?;
    let is_kept = |clause: &Clause| clause.kind.goes_on_any(&construct.leaves, case.version);
    // Without a data-sharing clause it would be another program.
    construct.clauses.iter().all(|clause| is_kept(clause) || clause.attribute().is_none()).then_some(())?;
    construct.clauses.retain(is_kept);
    Some(vec![construct])
}

fn sequentially_consistent(_: &Case, mut construct: Construct) -> Option<Vec<Construct>> {
    let is_weaker = |clause: &&mut Clause| {
        matches!(clause.kind, Kind::AcqRel | Kind::Acquire | Kind::Release | Kind::Relaxed)
    };
    construct.clauses.iter_mut().find(is_weaker)?.kind = Kind::SeqCst;
    Some(vec![construct])
}

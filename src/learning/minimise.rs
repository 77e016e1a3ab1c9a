use std::cell::RefCell;

use argmin::core::{CostFunction, Error, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

const MAX_STEPS: u64 = 100;
const REMEMBERED_STEPS: usize = 10;

/// Minimises a smooth function by L-BFGS. `objective` returns the value, and adds the slope to a
/// zeroed gradient.
pub fn minimise(start: Vec<f64>, objective: impl Fn(&[f64], &mut [f64]) -> f64) -> Vec<f64> {
    let problem = Problem {
        objective,
        latest: RefCell::default(),
        best: RefCell::new((f64::INFINITY, start.clone())),
    };
    let tolerance = 1e-6 * problem.evaluate(&start).value.abs();
    let solver =
        LBFGS::new(MoreThuenteLineSearch::new(), REMEMBERED_STEPS).with_tolerance_cost(tolerance);
    // A line search fails once rounding hides the slope; the best point so far is then the minimum.
    let _ = solver.and_then(|solver| {
        Executor::new(&problem, solver)
            .configure(|state| state.param(start).max_iters(MAX_STEPS))
            .run()
    });
    problem.best.into_inner().1
}

#[derive(Clone, Default)]
struct Evaluation {
    at: Vec<f64>,
    value: f64,
    gradient: Vec<f64>,
}

struct Problem<F> {
    objective: F,
    /// The solver asks for the value and the gradient separately, and one pass gives both.
    latest: RefCell<Evaluation>,
    best: RefCell<(f64, Vec<f64>)>,
}

impl<F: Fn(&[f64], &mut [f64]) -> f64> Problem<F> {
    fn evaluate(&self, at: &[f64]) -> Evaluation {
        if self.latest.borrow().at != at {
            let mut gradient = vec![0.0; at.len()];
            let value = (self.objective)(at, &mut gradient);
            if value < self.best.borrow().0 {
                self.best.replace((value, at.to_vec()));
            }
            self.latest.replace(Evaluation {
                at: at.to_vec(),
                value,
                gradient,
            });
        }
        self.latest.borrow().clone()
    }
}

impl<F: Fn(&[f64], &mut [f64]) -> f64> CostFunction for &Problem<F> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, at: &Vec<f64>) -> Result<f64, Error> {
        Ok(self.evaluate(at).value)
    }
}

impl<F: Fn(&[f64], &mut [f64]) -> f64> Gradient for &Problem<F> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, at: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(self.evaluate(at).gradient)
    }
}

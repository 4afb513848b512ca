//! Declares a tool's arguments: its own, and by name those that several tools share.

/// `args!(Name { own fields }, build, limit(30))`. Some of the shared ones come with a method that reads them.
macro_rules! args {
    ($name:ident { $($own:tt)* }) => {
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name { $($own)* }
    };
    ($name:ident { $($own:tt)* }, build $($rest:tt)*) => {
        args!($name { /** Handle. */ pub build: Option<String>, $($own)* } $($rest)*);
    };
    ($name:ident { $($own:tt)* }, game $($rest:tt)*) => {
        args!($name { $($own)* /** Default: the build's. */ game: Option<$crate::model::Game>, } $($rest)*);
    };
    ($name:ident { $($own:tt)* }, max_level $($rest:tt)*) => {
        args!($name { $($own)* /** Default: its own. */ max_level: Option<u32>, } $($rest)*);
    };
    ($name:ident { $($own:tt)* }, given $($rest:tt)*) => {
        args!($name {
            $($own)*
            /// Assumed edits.
            #[serde(default)]
            given: Vec<$crate::model::Edit>,
        } $($rest)*);
    };
    ($name:ident { $($own:tt)* }, grade($unlisted:literal) $($rest:tt)*) => {
        args!($name {
            $($own)*
            /// Default: as worn.
            #[schemars(extend("x-unlisted" = $unlisted))]
            grade: Option<$crate::model::Grade>,
        } $($rest)*);
    };
    // Listed only by the tools that shop.
    ($name:ident { $($own:tt)* }, grade $($rest:tt)*) => {
        args!($name { $($own)* }, grade(true) $($rest)*);
    };
    ($name:ident { $($own:tt)* }, prices $($rest:tt)*) => {
        args!($name {
            $($own)*
            /// Such as "2 divine".
            budget: Option<$crate::online::prices::Budget>,
            /// For prices.
            league: Option<String>,
        }, grade(false) $($rest)*);
        impl $name {
            fn purse(&self) -> $crate::tools::shopping::Purse {
                let (budget, league) = (self.budget.clone(), self.league.clone());
                $crate::tools::shopping::Purse { grade: self.grade, budget, league }
            }
        }
    };
    ($name:ident { $($own:tt)* }, limit($rows:literal) $($rest:tt)*) => {
        args!($name { $($own)* #[doc = concat!("Default ", $rows, ".")] limit: Option<usize>, } $($rest)*);
        impl $name {
            fn limit(&self) -> usize {
                self.limit.unwrap_or($rows)
            }
        }
    };
    ($name:ident { $($own:tt)* }, seconds($seconds:literal) $($rest:tt)*) => {
        args!($name { $($own)* #[doc = concat!("Default ", $seconds, ".")] time_limit_s: Option<f64>, } $($rest)*);
        impl $name {
            fn seconds(&self) -> Option<f64> {
                self.time_limit_s.or(Some(f64::from($seconds)))
            }
        }
    };
    // What to raise.
    ($name:ident { $($own:tt)* }, objective $($rest:tt)*) => {
        args!($name {
            $($own)*
            /// Default: damage.
            metric: Option<String>,
            /// Metric to weight.
            #[serde(default)]
            weights: std::collections::BTreeMap<String, f64>,
            /// A preset.
            goal: Option<$crate::judge::Goal>,
        } $($rest)*);
        impl $name {
            fn objective(&self, aim: $crate::judge::Aim) -> $crate::judge::Aim {
                $crate::judge::Aim { metric: self.metric.clone(), weights: self.weights.clone(), goal: self.goal, ..aim }
            }
        }
    };
    // What must hold. Every adviser takes it, and only those that plan many changes list it.
    ($name:ident { $($own:tt)* }, guards($unlisted:literal) $($rest:tt)*) => {
        args!($name {
            $($own)*
            /// Metric to minimum.
            #[serde(default)]
            #[schemars(extend("x-unlisted" = $unlisted))]
            targets: std::collections::BTreeMap<String, f64>,
            /// Default true.
            #[schemars(extend("x-unlisted" = $unlisted))]
            guards: Option<bool>,
            /// Items, gems, passives, stats.
            #[serde(default)]
            #[schemars(extend("x-unlisted" = $unlisted))]
            keep: Vec<String>,
        } $($rest)*);
        impl $name {
            fn guarded(&self) -> $crate::judge::Aim {
                let (targets, keep) = (self.targets.clone(), self.keep.clone());
                $crate::judge::Aim { targets, guards: self.guards, keep, ..Default::default() }
            }
        }
    };
    ($name:ident { $($own:tt)* }, tree_search $($rest:tt)*) => {
        args!($name {
            $($own)*
            /// Passives.
            #[serde(default)]
            avoid: Vec<String>,
            /// With seed, repeats exactly.
            max_calculations: Option<u32>,
            /// Varies the search.
            seed: Option<u32>,
        } $($rest)*);
        impl $name {
            /// A run that is to repeat exactly must not be cut short by the clock.
            fn longest(&self) -> Option<f64> {
                let unlimited = self.max_calculations.map(|_| $crate::tools::advising::LONGEST_TIME_LIMIT_S);
                self.time_limit_s.or(unlimited).or(self.seconds())
            }
        }
    };
    ($name:ident { $($own:tt)* }, guards $($rest:tt)*) => {
        args!($name { $($own)* }, guards(true) $($rest)*);
    };
    ($name:ident { $($own:tt)* }, advice($seconds:literal) $($rest:tt)*) => {
        args!($name { $($own)* }, adviser($seconds, true) $($rest)*);
    };
    ($name:ident { $($own:tt)* }, plan($seconds:literal) $($rest:tt)*) => {
        args!($name { $($own)* }, adviser($seconds, false) $($rest)*);
    };
    ($name:ident { $($own:tt)* }, adviser($seconds:literal, $unlisted:literal) $($rest:tt)*) => {
        args!($name { $($own)* }, build, objective, guards($unlisted), given, seconds($seconds) $($rest)*);
        impl $name {
            fn aim(&self) -> $crate::judge::Aim {
                self.objective(self.guarded())
            }
        }
    };
    ($name:ident { $($own:tt)* }, ranking($rows:literal) $($rest:tt)*) => {
        args!($name {
            $($own)*
            /// Names or slots.
            #[serde(default)]
            exclude: Vec<String>,
        }, advice(40), limit($rows) $($rest)*);
        impl $name {
            async fn request(&self, study: &$crate::evaluate::Study<'_>, aim: $crate::judge::Aim) -> Result<$crate::search::Request> {
                let request = $crate::character::request(study, &aim, $crate::tools::advising::rows(self.limit())?).await?;
                Ok($crate::search::Request { exclude: self.exclude.clone(), ..request })
            }
        }
    };
}

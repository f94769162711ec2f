"""The dialect of rules of E, Var, Cov and p(· | ·), which are tested on finite joint distributions."""

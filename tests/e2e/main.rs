//! The binary, run as users run it, against real repositories, the fake GitHub and a scripted model.
//! One test program, because each further one costs a link.

mod first_review;
mod related_code;
mod support;

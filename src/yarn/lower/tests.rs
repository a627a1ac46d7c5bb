//! Stories played and checked on the machine.

import { SERIES } from "@/app/palette";

const [BLUE, ORANGE, GREEN, , , , , GREY] = SERIES as [string, string, string, string, string, string, string, string];

/** The same in every chart of a study. */
export const COLOURS = { succeeded: BLUE, best: ORANGE, running: GREEN, other: GREY };

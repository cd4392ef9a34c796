import { ApiError } from "@/api/client";
import { fieldError } from "@/ui/errors";

/** What a refusal says of a pipeline's name. A conflict means that the name is taken. */
export function nameError(error: unknown, place: "body" | "query"): string | undefined {
  return (
    fieldError(error, place, "name") ?? (error instanceof ApiError && error.status === 409 ? error.message : undefined)
  );
}

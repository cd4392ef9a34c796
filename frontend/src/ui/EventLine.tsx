import dayjs from "dayjs";
import styles from "./EventLine.module.css";
import { Sentence } from "./Sentence";
import { formatInstant } from "./time";

interface EventLineProps {
  event: { at: string; type: string; level: string; message: string; next_step?: string | null };
  /** It is about the whole, not about a part. */
  major?: boolean;
  /** Makes the message a button. */
  action?: { title: string; onClick: () => void };
}

/** One line of a timeline. */
export function EventLine({ event, major, action }: EventLineProps) {
  const message = <Sentence text={event.message} />;
  return (
    <div className={styles.event} data-level={event.level} data-type={event.type} data-major={major}>
      <time className="mono quiet" dateTime={event.at} title={formatInstant(event.at)}>
        {dayjs(event.at).format("MM-DD HH:mm:ss.SSS")}
      </time>
      <i aria-hidden />
      <div>
        {action ? (
          <button type="button" {...action}>
            {message}
          </button>
        ) : (
          message
        )}
        {event.next_step && (
          <div className="quiet">
            <Sentence text={event.next_step} />
          </div>
        )}
      </div>
    </div>
  );
}

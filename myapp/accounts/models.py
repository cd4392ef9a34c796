"""API tokens, and a view of Flask-AppBuilder's identity tables that costs no import of Flask."""

from datetime import datetime

from sqlalchemy import ForeignKey, Integer, String
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, utc_now
from myapp.names import NAME_LENGTH

ADMIN_ROLE = "Admin"
USER_ROLE = "User"
NO_PASSWORD = "!"
"""Stored in place of a hash; no password matches it."""


class _Borrowed(Base):
    """Some columns of a table that Flask-AppBuilder defines. Migrations follow its definition, not this one."""

    __abstract__ = True
    id: Mapped[int] = mapped_column(Integer, primary_key=True)


class User(_Borrowed):
    __tablename__ = "ab_user"

    username: Mapped[str] = mapped_column(String(128))
    first_name: Mapped[str] = mapped_column(String(64))
    last_name: Mapped[str] = mapped_column(String(64))
    email: Mapped[str] = mapped_column(String(320))
    password: Mapped[str | None] = mapped_column(String(256), default=NO_PASSWORD)
    active: Mapped[bool | None] = mapped_column(default=True)


class Role(_Borrowed):
    __tablename__ = "ab_role"

    name: Mapped[str] = mapped_column(String(64))


class UserRole(_Borrowed):
    __tablename__ = "ab_user_role"

    user_id: Mapped[int] = mapped_column(ForeignKey("ab_user.id"))
    role_id: Mapped[int] = mapped_column(ForeignKey("ab_role.id"))


class UserGroup(_Borrowed):
    __tablename__ = "ab_user_group"

    user_id: Mapped[int] = mapped_column(ForeignKey("ab_user.id"))
    group_id: Mapped[int] = mapped_column(Integer)


class GroupRole(_Borrowed):
    __tablename__ = "ab_group_role"

    group_id: Mapped[int] = mapped_column(Integer)
    role_id: Mapped[int] = mapped_column(ForeignKey("ab_role.id"))


class ApiToken(Base):
    __tablename__ = "api_token"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    user_id: Mapped[int] = mapped_column(ForeignKey("ab_user.id", ondelete="CASCADE"), index=True)
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    digest: Mapped[str] = mapped_column(String(64), unique=True)
    hint: Mapped[str] = mapped_column(String(16))
    """The token's first characters, by which its owner can tell it from others."""
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    expires_at: Mapped[datetime | None]

#pragma once

#include "Models/Slabs.h"
#include "Solver/Adam.h"
#include "Terms/Terms.h"

namespace clreg
{
/** Sized for the largest slab of any of the levels, which share it. */
struct Workspace
{
  Workspace(const Executor & executor, const std::vector<std::vector<Slab>> & levels);

  Buffer field;
  Buffer scratch; ///< As large as the field, with which it swaps.
  Buffer selected;
  Buffer warped;
  Buffer gradients;
};

/** Fits a level's links on one slab, one after another. Each is a B-spline whose control points move too little for it
 * to fold (Choi and Lee 2000), and the chain composes them (Rueckert et al. 2006). */
class LevelFit
{
public:
  struct Place
  {
    int  firstControlPoint; ///< Of the room that the chain has for the links.
    bool isSmooth;          ///< As in FillField.
    bool isFine;            ///< As in RigidProjection.
  };

  LevelFit(
    const Pair & pair, const Level & level, const Slab & slab, Workspace workspace, PackedChain & chain, Place place);

  /** Fits one more link, and puts it at the front of the chain and, unless it `isLast`, into the field. */
  void
  AddLink(const Stage & stage, const std::vector<Term> & terms, const LevelFit * reverse, bool isLast);

private:
  class LinkObjective;

  CompiledChain<float>
  LinkFrom(const AffineMap & indexToWorld, const Buffer & controlPoints) const;

  const Pair &        m_Pair;
  const Level &       m_Level;
  const Slab &        m_Slab;
  PackedChain &       m_Chain;
  Place               m_Place;
  Workspace           m_Work;
  Field               m_Field;
  SplineTranspose     m_Transpose;
  ControlPointStepper m_Stepper;
  int                 m_Steps = 0; // Of all links so far.
};
} // namespace clreg
